"""The script that `lxsh demo` runs."""

print("The sum of the first ten squares is", sum([i * i for i in range(1, 11)]))
