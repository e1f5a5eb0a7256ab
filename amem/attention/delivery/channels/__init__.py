"""One module for each way to reach the user. See `amem.attention.delivery.model.Channel`."""
