check50:
  files:
    - !exclude "*"
    - !require square.py
