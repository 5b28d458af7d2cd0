"""What any step needs: errors, progress, the compile cache, memory and atomic files."""
