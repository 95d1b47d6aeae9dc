"""Making and updating self-contained copies of Hookbook: in a project, or in the state folder."""
