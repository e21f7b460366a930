"""The public benchmarks. Their rows are downloaded or read from the user's copy, and never shipped."""
