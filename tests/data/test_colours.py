from itertools import combinations
from math import dist

from fewest.data.colours import class_colours, rgb


def test_thirty_colours_stay_apart_and_more_classes_keep_the_first_ones():
    colours = class_colours(30)
    pairs = combinations(map(rgb, [*colours, "#000000", "#ffffff"]), 2)
    assert min(dist(*pair) for pair in pairs) > 30
    assert class_colours(300)[:30] == colours
    assert len(set(class_colours(300))) == 300
