"""Any number of devices on one clock."""
