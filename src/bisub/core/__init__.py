"""What every layer shares: options, the objective protocol, constraints and results."""
