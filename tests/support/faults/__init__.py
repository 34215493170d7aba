"""The shop, the customers, the faults and the records of the fault run."""
