"""What a header means: the common names, and one layout file for each vendor."""
