"""What runs beside a match: its orders, blocks and links, checked and handed to the core. Start at `service`."""
