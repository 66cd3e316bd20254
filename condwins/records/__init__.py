"""Games and head-to-head records, before they are summed into a season."""
