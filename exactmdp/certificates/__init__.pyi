from exactmdp.certificates.verification import Verification as Verification, verify as verify
from exactmdp.certificates.writing import certify as certify
