"""What every HTTP request passes before a route: access, limits and the shape of a refusal."""
