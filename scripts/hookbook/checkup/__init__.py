"""The checks of `hookbook doctor`. Each reports its results, and changes nothing."""
