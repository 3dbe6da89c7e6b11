"""What algorithms show: a closed set of blocks, charts, trees and formulas."""
