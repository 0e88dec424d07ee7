"""From an assignment and a submission to a result. It knows no subject, gradebook or LMS."""
