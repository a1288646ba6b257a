from exactmdp.algebra.linear.resolvent import Resolvent as Resolvent
from exactmdp.algebra.linear.system import Approximation as Approximation
