"""What a drive test is: its log, network and drops."""
