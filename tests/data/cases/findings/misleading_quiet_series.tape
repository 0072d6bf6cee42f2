# finding: none
x = input(0.0)
y = 1 + x / 2 if x == 0 else expm1(x) / x
