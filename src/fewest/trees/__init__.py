"""C4.5, CART and the forest, on shared compiled parts."""
