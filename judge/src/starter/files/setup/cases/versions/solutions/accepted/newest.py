from packaging.version import Version

print(max(input().split(), key=Version))
