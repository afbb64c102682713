"""Example data that comes with the package.

olive.csv: Forina et al. 1983, by way of R's dslabs package (Artistic-2.0).
"""
