"""Speaking to the car in real time, when the model or a loop may be gone."""
