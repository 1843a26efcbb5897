"""Walk a document: collect what it defines and assumes, and put each step to the kernel."""
