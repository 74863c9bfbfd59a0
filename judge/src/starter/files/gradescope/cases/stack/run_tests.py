import unittest

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

with open("/autograder/results/results.json", "w") as results:
    tests = unittest.defaultTestLoader.discover("tests")
    JSONTestRunner(stream=results).run(tests)
