"""What runs beside a match: orders in, steering out, and a process that plans. Start at `service`."""
