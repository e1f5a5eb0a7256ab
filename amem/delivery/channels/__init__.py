"""One module for each way to reach the person. See `amem.delivery.model.Channel`."""
