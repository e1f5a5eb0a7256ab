"""One module for each way to reach the person. See `amem.attention.delivery.model.Channel`."""
