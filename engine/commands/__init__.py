"""What each command may do: it is checked, and then refused or carried out. Start at `decide`."""
