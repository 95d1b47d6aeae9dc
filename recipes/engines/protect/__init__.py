"""What the guards over secrets, protected paths, approvals and your own rules need to know."""
