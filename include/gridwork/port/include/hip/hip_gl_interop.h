/* Empty: only host code needs this library, and gwcc leaves that out. */
