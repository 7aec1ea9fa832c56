"""What every track shares: records, interfaces, suite and run folders, and the runner."""
