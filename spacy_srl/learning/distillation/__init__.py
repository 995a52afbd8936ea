"""Knowledge distillation: teacher networks produce soft labels for a student."""
