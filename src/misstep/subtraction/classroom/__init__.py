"""Students with the bugs that were seen in classrooms, after Brown, Burton and VanLehn."""
