import check50


@check50.check()
def exists():
    """square.py exists"""
    check50.exists("square.py")


@check50.check(exists)
def squares():
    """a side of 12 gives an area of 144"""
    check50.run("python3 square.py").stdin("12").stdout(144).exit(0)


@check50.check(squares)
def asks_again():
    """a side of -1 is asked for again"""
    check50.run("python3 square.py").stdin("-1").reject()
