"""The prefix code whose lengths Occam's bound charges for. It is part of the model format, so it cannot change.

A condition is a column, chosen uniformly among all, ignored ones included; and then a cut between the anchor's values,
a decimal, some categories, or "is missing". Its direction, the class that it speaks for, is cheaper if the anchor
agrees. A rule set is a class and a set of rules, each a set of conditions with directions. A tree gives each question a
condition and the branches that go on, and each leaf a class. A scorecard is a set of number columns and a set of
conditions, a size and a direction for each weight, and a cut-off, by its distance from the anchor's class boundary.
"""
