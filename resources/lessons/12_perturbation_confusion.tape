# Nested derivatives must not mistake each other's nudges.
# The example is from Siskind and Pearlmutter (2005).
def derivative(f, at):
    return jvp(f, (at,), (1.0,))[1]

def outer(a):
    inner = derivative(lambda b: a + b, 1.0)
    return a * inner

x = input(1.0)
slope = derivative(outer, x)
output(slope)

#: title Perturbation confusion
#: panels source keys
#: switch shared-pass
#: note start: The inner derivative asks how a + b changes with b. That is 1, whatever a is. So outer(a)
#:   is just a × 1. But while it runs, the outer derivative is nudging a.
#: ask value slope: What does the program give for the slope of outer?
#: note forward slope: Each pass has an id of its own, and heeds only its own nudges. Were the id shared,
#:   the inner pass would count a's nudge as well as b's.
#: note end: Now switch on the shared pass id, and walk again. Look for the first wrong number: the inner
#:   derivative is 2, and so the slope is 2 where it should be 1.
