from packaging import version

print(max(input().split(), key=version.parse))
