"""A student who knows the answers."""

from algorithms.report.question import Choice, Number
from workbench.classroom.answers import solution
from workbench.classroom.assignments import Answers


def right_response(answer):
    if isinstance(answer, Number):
        return str(solution(answer))
    return answer.value if isinstance(answer, Choice) else sorted(answer.value)


def right_answers(assignment, student, **fields):
    responses = [
        [right_response(task.question.answer) for task in exercise.tasks]
        for exercise in assignment.exercises_of(student)
    ]
    return Answers(student=student, responses=responses, assignment=assignment, **fields)
