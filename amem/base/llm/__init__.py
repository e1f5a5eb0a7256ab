"""The client for a language model, which is used only if the user has configured one."""
