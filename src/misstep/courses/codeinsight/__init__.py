"""The submission log of C++ courses at VNU-HCM University of Technology (arXiv:2609.00940)."""
