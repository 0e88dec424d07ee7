"""All that a course holds about one student: finding it, handing it over and erasing it."""
