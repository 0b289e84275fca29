"""What a model still knows of driving scenes after it has been tuned."""
