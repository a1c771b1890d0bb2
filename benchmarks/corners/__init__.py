"""Every public function and command on a small input, a large one, and one ten times as large."""
