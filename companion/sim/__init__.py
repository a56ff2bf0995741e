"""The YAML harness: suites that drive the real app, in a throwaway home and on a clock of their own."""
