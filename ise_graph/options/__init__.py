"""Every option, declared once for the function, the method and the command. It imports nothing heavy."""
