# Measuring a slope is not the same as computing it.
# The logistic map is the example of Baydin, Pearlmutter, Radul and Siskind (2018).
def logistic(x):
    for i in range(3):
        x = 4 * (x - x * x)
    return x

x = input(0.2)
k = input(2.0)
y = logistic(x)
h = 10 ** -k
right = logistic(x + h)
left = logistic(x - h)
estimate = (right - left) / (2 * h)
error = abs(estimate - grad(logistic)(x))
output(y, estimate, error)

#: title Not finite differences
#: panels source
#: note start: Why not just nudge x by a small h, and measure how y changes? Here we do both: we
#:   measure the slope, and we compute it by the chain rule.
#: ask value h: The nudge is 10 to the power of −k, and k is 2. What is h?
#: note forward estimate: This is the measured slope. It took two more runs, for just one input.
#: note forward error: It is off by 0.07, because the curve bends within the nudge.
#: note end: The chain rule gives 9.0660864, with no h to choose. In the source, make k 6, and rest the
#:   pointer on error: it is down to 6e-10. At 14 it is back up at 0.007: the nudge drowns in rounding.
