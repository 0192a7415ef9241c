"""Root causes of throughput drops in 5G drive tests."""
