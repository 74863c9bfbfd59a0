side = -1
while side < 0:
    side = int(input("Side: "))
print("Area:", side * side)
