"""The client for a language model, which is used only where the person has set one."""
