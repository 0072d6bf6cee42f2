# Nested derivatives must not mistake each other's nudges.
# The example is from Siskind and Pearlmutter (2005).
x = input(1.0)
y = input(1.0)

def outer(a):
    def plus_a(b):
        return a + b
    total, inner = jvp(plus_a, (y,), (1.0,))
    return total, a * inner

nudge = array(1.0)
(total, product), (_, slope) = jvp(outer, (x,), (nudge,))
output(product, slope, total)

#: title Perturbation confusion
#: panels source keys
#: switch shared-pass
#: note start: One derivative inside another. The inner pass nudges b, and asks how a + b responds.
#:   Meanwhile the outer pass is nudging a, to find the slope of a × inner.
#: note forward total: Two nudges meet in this sum. As long as each has a pass id of its own, the
#:   inner pass heeds only b's, and inner is 1 whatever a is.
#: ask value slope: The product is a × inner. What is its slope with respect to a?
#: note forward slope: So far, so good. But what if both passes had the same id?
#: note end: Press Switch On, above the graph, then Home, and look for the first wrong step. The
#:   inner pass counts a's nudge as well as b's, and so inner, and then the slope, come out as 2.
