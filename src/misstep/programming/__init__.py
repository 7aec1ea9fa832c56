"""C and C++ coursework by real or simulated students, after HELM's CodeInsights."""
