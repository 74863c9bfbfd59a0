side = int(input("Side: "))
print("Area:", side * 2)
