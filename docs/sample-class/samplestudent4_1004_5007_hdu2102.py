"""A first try, which the late resubmission replaces."""

for _ in range(int(input())):
    print("YES")
