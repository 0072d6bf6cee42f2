# A sweep for each input, or one sweep for all of them.
# The example is from Baydin, Pearlmutter, Radul and Siskind (2018).
x1 = input(2.0)
x2 = input(5.0)
v1 = log(x1)
v2 = x1 * x2
v3 = sin(x2)
v4 = v1 + v2
y = v4 - v3
output(y)

#: title Forward against reverse
#: mode forward
#: panels jacobian
#: note start: Slopes can also travel forwards. In forward mode we nudge one input, and each value
#:   carries a tangent: how fast it moves with that input. We begin with x1.
#: note forward v1: In forward mode, a value and its tangent are worked out in the same step. A dot
#:   marks a tangent. The slope of log at 2 is 0.5.
#: note forward v3: sin(x2) does not depend on x1, so a nudge of x1 never reaches it.
#: ask adjoint v4: v4 = v1 + v2. What derivative will it carry?
#: note seed: In reverse mode we nudge no input. We start from the result, and ask about all of them.
#: note backward v2: One step serves both inputs at once.
#: note end: A forward sweep gives one slope: 5.5 for x1, and it takes a second sweep to get 1.716 for
#:   x2. Next Sweep, in Jacobian, makes it. Set Mode to Reverse, and one sweep gives both.
#:   With a million weights, that is the difference.
